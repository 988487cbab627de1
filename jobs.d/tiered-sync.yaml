# See its pace: runner next tiered-sync -n 20
description: Copy new feed items to a file, more often while people are at work

timezone: Asia/Shanghai
calendar: cn
# The first window that holds decides.
windows:
  - {days: workdays, between: "08:00-22:00", schedule: every 5m}
  - {days: workdays, schedule: every 30m} # the rest of a workday
  - {days: offdays, schedule: every 1h}
jitter: 30s

# Without a prompt no model is asked. A run that finds nothing new writes nothing.
source:
  type: feed
  url: "${NEWS_FEED_URL:-https://go.dev/blog/feed.atom}"
sink: {type: file, path: "out/sync/{{ .date }}.md", write: append}
