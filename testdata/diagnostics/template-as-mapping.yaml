sink:
  type: stdout
  title: {{.job}}
