apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      # Apart from the server, so that no probe cuts a long migration short.
      initContainers:
        - name: migrate
          image: topline
          args: [migrate]
          envFrom: &settings
            - configMapRef: { name: settings }
            - secretRef: { name: secrets }
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
      containers:
        - name: api
          image: topline
          args: [serve, --host, 0.0.0.0, --port, "8000", --drain, "10"]
          envFrom: *settings
          securityContext: *unprivileged
          ports: [{ name: http, containerPort: 8000 }]
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: api }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: api }
---
apiVersion: v1
kind: Service
metadata: { name: api }
spec:
  selector: { app: api }
  ports: [{ name: http, port: 80, targetPort: http }]
---
# The controller must allow 75 seconds for a reply, and must not buffer event streams.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: api }
spec:
  tls: [{ hosts: [topline.example.com], secretName: certificate }]
  rules:
    - host: topline.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: api, port: { name: http } }
