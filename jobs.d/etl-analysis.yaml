# See what it is waiting for: runner status etl-analysis
description: Analyse the day's orders once they are loaded

schedule: "0 2 * * *"
timezone: Asia/Shanghai
needs: etl-sync
grace: 6h # if the load or its rows are not there by 08:00, fail and alert

source:
  name: orders
  type: sql
  dsn: "${DATABASE_URL}"
  query: select region, count(*) as orders, sum(amount) as revenue from orders where loaded_on = $1 group by region order by region
  args: ["{{ .date }}"]
  ready: len(items) > 0 # look again each minute, and never analyse an empty table
prompt: prompts/etl-analysis.md
sink: {use: team, title: "Orders loaded on {{ .date }}"}
