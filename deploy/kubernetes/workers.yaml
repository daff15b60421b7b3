# worker.yaml has the rest of each, and scaling.yaml sets their numbers.
apiVersion: apps/v1
kind: Deployment
metadata: { name: sweeper, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: sweeper } }
  template:
    metadata: { labels: { app: sweeper } }
    spec:
      containers:
        - name: main
          args: [sweeper, --pulse, /tmp/pulse]
          resources: { requests: { cpu: 50m, memory: 128Mi }, limits: { memory: 512Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: structure, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: structure } }
  template:
    metadata: { labels: { app: structure } }
    spec:
      containers:
        - name: main
          args: [worker, structure, --pulse, /tmp/pulse]
          resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: melody, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: melody } }
  template:
    metadata: { labels: { app: melody } }
    spec:
      containers:
        - name: main
          args: [worker, melody, --pulse, /tmp/pulse]
          resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 2Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: preference, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: preference } }
  template:
    metadata: { labels: { app: preference } }
    spec:
      containers:
        - name: main
          args: [worker, preference, --pulse, /tmp/pulse]
          resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: render, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: render } }
  template:
    metadata: { labels: { app: render } }
    spec:
      containers:
        - name: main
          args: [worker, render, --pulse, /tmp/pulse]
          resources: { requests: { cpu: "1", memory: 512Mi }, limits: { memory: 3Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: study, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: study } }
  template:
    metadata: { labels: { app: study } }
    spec:
      containers:
        - name: main
          args: [worker, study, --pulse, /tmp/pulse]
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: ingest, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: ingest } }
  template:
    metadata: { labels: { app: ingest } }
    spec:
      containers:
        - name: main
          args: [worker, ingest, --pulse, /tmp/pulse]
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: train, labels: { role: worker } }
spec:
  selector: { matchLabels: { app: train } }
  template:
    metadata: { labels: { app: train } }
    spec:
      containers:
        - name: main
          args: [worker, train, --pulse, /tmp/pulse]
          resources: { requests: { cpu: "1", memory: 2Gi }, limits: { memory: 8Gi } }
