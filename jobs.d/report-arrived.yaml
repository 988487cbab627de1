# Try it: save a table as inbox/report-YYYY-MM-DD.csv, with today's date, while runner daemon runs
description: Summarise the upstream report as soon as it has landed

trigger: {type: file, path: "${INBOX:-inbox}/report-*.csv", settle: 30s}
schedule: every 30m # the safety net, for a file that the trigger does not see
timezone: Asia/Shanghai
once_per: day # whichever comes first reports
expect_every: 2d # alert if the file stops coming

# A pattern without a match is empty, so the job skips until the day's file is there.
source:
  name: report
  type: file
  path: "${INBOX:-inbox}/report-{{ .date }}*.csv"
  settle: 30s
  timeout: 10m
prompt: prompts/report-arrived.md
sink: {use: team, title: "Report for {{ .date }}"}
