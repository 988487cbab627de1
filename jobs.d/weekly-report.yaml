# See which day it picks: runner next weekly-report, or runner why weekly-report 2027-02-05
description: On the last workday of each week, report the week's commits

# The schedule gives the time and days picks the day: Thursday before a holiday, Sunday if that is a make-up workday.
schedule: "0 17 * * *"
timezone: Asia/Shanghai
calendar: cn
days: last-workday-of-week

# The commits since the last report.
source:
  name: commits
  type: git
  repo: "${REPORT_REPO:-.}"
prompt: prompts/weekly-report.md
sink: {use: team, title: "Weekly report for {{ .date }}"}
once_per: week
