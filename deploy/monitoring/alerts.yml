# Queue and job metrics come from the database, so every replica gives the same: hence `max`.
groups:
  - name: topline
    rules:
      - alert: ToplineDown
        expr: absent(up{job="topline"} == 1)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No API replica can be scraped. Read its log, and check the metrics key.
      - alert: ToplineDatabaseAway
        expr: max(topline_database_up) == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No replica reaches the database. Run `topline doctor`.
      - alert: ToplineQueueStalled
        expr: >
          max by (queue) (topline_queue_oldest_seconds) > 120
          unless max by (queue) (max_over_time(topline_queue_running[2m])) > 0
          unless max by (queue) (increase(topline_jobs_total[2m])) > 0
        for: 3m
        labels: { severity: page }
        annotations:
          summary: Nobody works on the {{ $labels.queue }} queue. Run `topline doctor`.
      - alert: ToplineVisitorsWait
        expr: max by (queue) (topline_queue_oldest_seconds{priority="interactive"}) > 10
        for: 5m
        labels: { severity: page }
        annotations:
          summary: People wait over ten seconds on the {{ $labels.queue }} queue. Add workers.
      - alert: ToplineBacklogOld
        expr: max by (queue) (topline_queue_oldest_seconds{priority="bulk",queue!="train"}) > 3600
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Bulk work waits over an hour on the {{ $labels.queue }} queue. Add workers.
      - alert: ToplineJobsFail
        # A visitor's unreadable file also counts as a failed job.
        expr: >
          max by (queue) (increase(topline_jobs_total{outcome="failed",queue!~"upload|ingest"}[15m]))
          > 5
        labels: { severity: ticket }
        annotations:
          summary: Jobs fail on the {{ $labels.queue }} queue. Read its worker's log.
      - alert: ToplineWorkersDie
        expr: max by (queue) (changes(topline_jobs_total{outcome="expired"}[30m])) >= 3
        labels: { severity: ticket }
        annotations:
          summary: Workers of the {{ $labels.queue }} queue keep dying. Check their memory limit.
      - alert: ToplineServerErrors
        expr: >
          sum(rate(topline_http_requests_total{status=~"5..",status!="503"}[5m]))
          / sum(rate(topline_http_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over 1% of requests fail. Look for level ERROR in the API's log.
      - alert: ToplineRefusesWork
        expr: >
          sum(rate(topline_http_requests_total{status="503"}[5m]))
          / sum(rate(topline_http_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Over 5% of requests are refused for want of room. Add workers.
