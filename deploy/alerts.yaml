# Prometheus rules, for a scrape job named "kiln". docs/troubleshooting.md says what to do.
groups:
  - name: kiln
    rules:
      - alert: KilnDown
        expr: up{job="kiln"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: KilnNotReady
        expr: kiln_ready == 0
        for: 15m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has no working card, or has not loaded its keys"}
      - alert: KilnPostFailed
        expr: increase(cuzk_proofs_failed{proof_kind=~".*_post"}[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "A {{ $labels.proof_kind }} job failed on {{ $labels.instance }}"}
      - alert: KilnWinningPostSlow
        expr: >
          increase(kiln_job_duration_seconds_count{proof_kind="winning_post"}[30m])
          > ignoring(le) increase(kiln_job_duration_seconds_bucket{proof_kind="winning_post", le=~"5(.0)?"}[30m]) + 0.5
        labels: {severity: critical}
        annotations: {summary: "A WinningPoSt took over 5 s on {{ $labels.instance }}"}
      - alert: KilnSealingFailed
        expr: increase(cuzk_proofs_failed{proof_kind!~".*_post"}[30m]) > 0
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.proof_kind }} job failed on {{ $labels.instance }}"}
      - alert: KilnCardOut
        expr: kiln_worker_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Card {{ $labels.gpu }} of {{ $labels.instance }} is taken out"}
      - alert: KilnCardUnstable
        expr: increase(kiln_worker_restarts_total[1h]) > 2
        labels: {severity: warning}
        annotations: {summary: "Card {{ $labels.gpu }} of {{ $labels.instance }} keeps losing its worker"}
      - alert: KilnInvalidProofs
        expr: increase(kiln_worker_invalid_proofs_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "Card {{ $labels.gpu }} of {{ $labels.instance }} made a wrong proof, which was caught"}
      - alert: KilnRefusingJobs
        expr: increase(kiln_jobs_refused_total[10m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} refused a {{ $labels.proof_kind }} job"}
      - alert: KilnQueueSlow
        expr: histogram_quantile(0.9, rate(kiln_job_queue_seconds_bucket[30m])) > 900
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.proof_kind }} jobs wait for half of Curio's default timeout on {{ $labels.instance }}"}
