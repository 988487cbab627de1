description: a
timezone: UTC
sink:
  type: webhook
 url: "${URL}"
