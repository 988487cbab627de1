# Try it without writing anything: runner once research-brief --dry-run
description: Each Monday, research a topic on the web and write a dated brief

schedule: "0 8 * * MON"
timezone: Asia/Shanghai

# One run and one folder for each topic.
for_each:
  go: {topic: "the Go programming language", folder: go}
workdir: "out/briefs/{{ .vars.folder }}"

# The prompt says what is wanted, and the skill says how.
prompt: prompts/research-brief.md
skills: prompts/skills/research-brief
tools: [search, fetch, files]
max_steps: 25

# The run fails unless the model really wrote the brief.
check: {files: "{{ .date }}.md"}
sink: {use: team, title: "Brief on {{ .vars.topic }}, {{ .date }}"}
once_per: week
