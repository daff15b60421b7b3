# KEDA keeps one worker for every `targetQueryValue` jobs. It asks Postgres, where the queues are:
# the length of a list in Redis says nothing. Running jobs count, so a busy worker is not removed.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: { name: postgres }
spec:
  secretTargetRef: [{ parameter: connection, name: secrets, key: TOPLINE_DATABASE_URL }]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: structure }
spec:
  scaleTargetRef: { name: structure }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('structure')
        targetQueryValue: "500"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: melody }
spec:
  scaleTargetRef: { name: melody }
  minReplicaCount: 1
  maxReplicaCount: 16
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('melody')
        targetQueryValue: "200"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: preference }
spec:
  scaleTargetRef: { name: preference }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('preference')
        targetQueryValue: "10"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: render }
spec:
  scaleTargetRef: { name: render }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('render')
        targetQueryValue: "5"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: study }
spec:
  scaleTargetRef: { name: study }
  minReplicaCount: 1
  maxReplicaCount: 2
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('study', 'report')
        targetQueryValue: "2"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: ingest }
spec:
  scaleTargetRef: { name: ingest }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('ingest', 'upload')
        targetQueryValue: "50"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: train }
spec:
  scaleTargetRef: { name: train }
  minReplicaCount: 0
  maxReplicaCount: 1
  triggers:
    - type: postgresql
      authenticationRef: { name: postgres }
      metadata:
        query: SELECT count(*) FROM jobs WHERE queue IN ('train')
        targetQueryValue: "1"
