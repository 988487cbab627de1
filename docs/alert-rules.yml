# Example Prometheus rules. They take the scrape job to be named "runner".
groups:
  - name: runner
    rules:
      - alert: RunnerDown
        expr: up{job="runner"} == 0
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} does not answer, or cannot read its state."
      - alert: RunnerNotStartingRuns
        expr: runner_overdue_seconds > 900
        annotations:
          summary: "A slot has been due for {{ $value | humanizeDuration }}. Is tick or the daemon running?"
      - alert: RunnerRunsFailing
        expr: increase(runner_runs_total{status=~"failed|missed"}[1h]) > 0
        annotations:
          summary: "Some runs ended as {{ $labels.status }} in the last hour."
      - alert: RunnerRunsLate
        expr: histogram_quantile(0.9, rate(runner_run_lateness_seconds_bucket[1h])) > 300
        annotations:
          summary: One run in ten starts over five minutes late.
      - alert: RunnerOutboxStuck
        expr: runner_outbox_parts{status=~"pending|unsure"} > 0
        for: 30m
        annotations:
          summary: "{{ $value }} parts of messages have been {{ $labels.status }} for half an hour."
      - alert: RunnerEditRejected
        expr: runner_rejected_files > 0
        for: 10m
        annotations:
          summary: An edit was rejected, and the last good version is running.
      # Name your own daily jobs here.
      - alert: RunnerJobSilent
        expr: time() - runner_job_last_success_timestamp_seconds{job_name=~"news-digest|daily-report"} > 4 * 86400
        annotations:
          summary: "{{ $labels.job_name }} has delivered nothing for four days."
      - alert: RunnerTokensHigh
        expr: sum by (instance) (increase(runner_tokens_total[1d])) > 5e6
        annotations:
          summary: The jobs used over five million tokens in a day.
