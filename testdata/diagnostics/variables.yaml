schedule: "${WHEN}"
timezone: "${ZONE}"
timeout: "${LIMIT}"
source: {type: file, path: a, limit: "${MOST}"}
sink: {type: webhook, url: "${HOOK URL}", secret: "${SECRET"}
