# For `promtool test rules`. Each case lists every alert that fires, so a false alarm fails too.
rule_files: [../../deploy/monitoring/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a busy, healthy service with a long training and one replica down is quiet
    interval: 1m
    input_series:
      - &up { series: 'up{job="topline",instance="a"}', values: 1x30 }
      - { series: 'up{job="topline",instance="b"}', values: 0x30 }
      - { series: 'topline_database_up{instance="a"}', values: 1x30 }
      - { series: 'topline_queue_oldest_seconds{queue="melody",priority="bulk"}', values: 900x30 }
      - { series: 'topline_queue_running{queue="melody"}', values: 0x30 }
      - { series: 'topline_jobs_total{queue="melody",outcome="done"}', values: 0+900x30 }
      - { series: 'topline_jobs_total{queue="melody",outcome="expired"}', values: 0x9 64x20 }
      - { series: 'topline_jobs_total{queue="upload",outcome="failed"}', values: 0+5x30 }
      - { series: 'topline_queue_oldest_seconds{queue="train",priority="bulk"}', values: 7200x30 }
      - { series: 'topline_queue_running{queue="train"}', values: 1x30 }
      - { series: 'topline_http_requests_total{status="200"}', values: 0+1000x30 }
      - { series: 'topline_http_requests_total{status="429"}', values: 0+1000x30 }
      - { series: 'topline_http_requests_total{status="503"}', values: 0+50x30 }
    promql_expr_test:
      - &firing
        expr: count by (alertname, queue) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - name: no replica is found
    interval: 1m
    promql_expr_test:
      - <<: *firing
        exp_samples: [{ labels: '{alertname="ToplineDown"}', value: 1 }]

  - name: the database is away
    interval: 1m
    input_series: [*up, { series: topline_database_up, values: 1x15 0x15 }]
    promql_expr_test:
      - <<: *firing
        exp_samples: [{ labels: '{alertname="ToplineDatabaseAway"}', value: 1 }]

  - name: a queue without a worker alerts once, though two replicas report it
    interval: 1m
    input_series:
      - *up
      - series: topline_queue_oldest_seconds{queue="study",priority="bulk",instance="a"}
        values: 0+60x30
      - series: topline_queue_oldest_seconds{queue="study",priority="bulk",instance="b"}
        values: 0+60x30
      - { series: 'topline_queue_running{queue="study"}', values: 0x30 }
    promql_expr_test:
      - <<: *firing
        exp_samples: [{ labels: '{alertname="ToplineQueueStalled",queue="study"}', value: 1 }]

  - name: too few workers
    interval: 1m
    input_series:
      - *up
      - series: topline_queue_oldest_seconds{queue="render",priority="interactive"}
        values: 20x30
      - { series: 'topline_queue_oldest_seconds{queue="melody",priority="bulk"}', values: 4000x30 }
      - { series: 'topline_queue_running{queue="melody"}', values: 64x30 }
      - { series: 'topline_http_requests_total{status="200"}', values: 0+100x30 }
      - { series: 'topline_http_requests_total{status="503"}', values: 0+50x30 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="ToplineVisitorsWait",queue="render"}', value: 1 }
          - { labels: '{alertname="ToplineBacklogOld",queue="melody"}', value: 1 }
          - { labels: '{alertname="ToplineRefusesWork"}', value: 1 }

  - name: a bad release
    interval: 1m
    input_series:
      - *up
      - { series: 'topline_jobs_total{queue="melody",outcome="failed"}', values: 0+1x30 }
      - { series: 'topline_jobs_total{queue="render",outcome="expired"}', values: 0+1x30 }
      - { series: 'topline_http_requests_total{status="200"}', values: 0+100x30 }
      - { series: 'topline_http_requests_total{status="500"}', values: 0+2x30 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { labels: '{alertname="ToplineJobsFail",queue="melody"}', value: 1 }
          - { labels: '{alertname="ToplineWorkersDie",queue="render"}', value: 1 }
          - { labels: '{alertname="ToplineServerErrors"}', value: 1 }
