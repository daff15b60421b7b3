# Set the image, the host name and the proxies' network here. See docs/hosting.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: topline
resources:
  - namespace.yaml
  - api.yaml
  - redis.yaml
  - workers.yaml
  - scaling.yaml
images:
  - name: topline
    newName: registry.example.com/topline
    newTag: 0.1.0
configMapGenerator:
  - name: settings
    literals:
      - TOPLINE_BROKER_URL=redis://redis:6379/0
      # Any pod network. Narrow it to where your ingress controller runs.
      - TOPLINE_TRUSTED_PROXIES=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10
patches:
  - path: worker.yaml
    target: { kind: Deployment, labelSelector: role=worker }
  - target: { kind: Ingress }
    patch: |
      - { op: replace, path: /spec/rules/0/host, value: topline.example.com }
      - { op: replace, path: /spec/tls/0/hosts/0, value: topline.example.com }
