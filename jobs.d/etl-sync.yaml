# A plain cron job. What the program prints is kept: runner show RUN
description: Each night, load the day's rows

schedule: "0 2 * * *"
timezone: Asia/Shanghai
timeout: 4h

sink:
  type: command
  run: ["${ETL_COMMAND}", "{{ .date }}"]
  env: {DATABASE_URL: "${DATABASE_URL}"} # a command inherits no secrets
