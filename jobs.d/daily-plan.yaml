# Preview it on the sample files: runner once daily-plan --dry-run
description: Each morning, turn the calendar, the to-do list and the week's goal into a plan

schedule: "30 7 * * *"
timezone: Asia/Shanghai

vars:
  goal: Ship the billing export

source:
  # The events of the slot's day.
  - {name: calendar, type: ical, url: "${CALENDAR_URL:-testdata/daily-plan/calendar.ics}"}
  # For a Notion page instead: {name: todo, type: notion, token: "${NOTION_TOKEN}", page: ITS-LINK}
  - {name: todo, type: file, path: "${TODO_FILE:-testdata/daily-plan/todo.md}"}
if_empty: run # a free day still has a goal
prompt: prompts/daily-plan.md
sink: {use: phone, title: "Plan for {{ .date }}"}
