# What the sweeper and the workers have in common. Kustomize merges it into each of them.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: main
          image: topline
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: secrets }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          startupProbe:
            exec:
              command: [sh, -c, "find /tmp/pulse -newermt '-30 seconds' | grep -q ."]
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            exec:
              command: [sh, -c, "find /tmp/pulse -newermt '-30 seconds' | grep -q ."]
            timeoutSeconds: 5
