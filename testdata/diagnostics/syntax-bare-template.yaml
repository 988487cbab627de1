sink:
  type: stdout
  title: {{.job}} today
