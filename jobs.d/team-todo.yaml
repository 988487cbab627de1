# Rerun one step alone: runner once team-todo --force --now 2027-01-04T17:00:00+08:00
description: Record the day's tasks at 08:00, chase them at 17:00 and report at 19:00

schedule: "0 8,17,19 * * *"
timezone: Asia/Shanghai
calendar: cn
once_per: hour

# Each task has an id, a title, a status and an owner, who is null or one of the config's people.
source:
  type: http
  url: "${TASKS_URL}"
  headers: {Authorization: "Bearer ${TASKS_TOKEN}", Accept: application/json}
  query: {date: "{{ .date }}"}
  select: .tasks
track:
  done: count(items, .status == "done")
  percent: round(100 * count(items, .status == "done") / len(items))

# The slot's hour picks the step.
sink:
  - name: rows
    when: slot.Hour() < 17
    type: sql
    dsn: "${DATABASE_URL}"
    each: items
    query: insert into todos (day, task, title, owner) values ($1, $2, $3, $4) on conflict do nothing # the key is (day, task)
    args: ["{{ .date }}", "{{ .item.id }}", "{{ .item.title }}", "{{ .item.owner }}"]

  - name: chase
    when: slot.Hour() in 17..18 && values.done < len(items)
    use: team
    title: Still open today
    message: {text: "{{ range .items }}{{ if ne .status \"done\" }}- {{ .title }}\n{{ end }}{{ end }}"}
    mention: map(filter(items, .status != "done"), .owner)

  - name: rate
    when: slot.Hour() >= 19
    use: team
    message: {text: "{{ .values.done }} of {{ len .items }} tasks were done on {{ .date }} ({{ .values.percent }}%)."}
