timezone: UTC
description: News: daily
sink: {type: stdout}
