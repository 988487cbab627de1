# See its present pace: runner next queue-drain
description: Work off a queue hourly, and every 5 minutes while it is backed up

timezone: Asia/Shanghai
# The first window that holds decides. The gap between when and until keeps the pace from flapping.
windows:
  - {when: values.depth > 10000, until: values.depth < 100, schedule: every 5m}
  - {schedule: every 1h}

source: {type: http, url: "${QUEUE_URL}", headers: {Accept: application/json}}
track: {depth: "items[0].depth"}
sink: {type: command, run: ["${DRAIN_COMMAND}"]}
