# For a Prometheus on Compose's network, topline_default. Each API replica counts its own
# requests, so they are scraped one by one and not through the proxy.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: topline
    # Made by: topline keys create prometheus --scope metrics
    authorization: { credentials_file: metrics.key }
    dns_sd_configs: [{ names: [api], type: A, port: 8000 }]
