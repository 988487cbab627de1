# Preview it without sending: runner once daily-report --dry-run
description: Each weekday evening, report the day's commits and tasks

schedule: "0 18 * * mon-fri"
timezone: Asia/Shanghai

source:
  # The commits since the last report, so Monday's covers the weekend.
  - name: commits
    type: git
    repo: "${REPORT_REPO:-.}"

  - name: tasks
    type: http
    url: "${TASKS_URL}"
    headers: {Authorization: "Bearer ${TASKS_TOKEN}", Accept: application/json}
    query: {date: "{{ .date }}"}
    select: .tasks # jq: where the list is in the reply
    optional: true # if the API is down, the report still goes out and says what it lacks
prompt: prompts/daily-report.md
sink: {use: team, title: "Daily report for {{ .date }}"}
