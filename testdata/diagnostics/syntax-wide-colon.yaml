description: 日报
timezone：UTC
sink: {type: stdout}
