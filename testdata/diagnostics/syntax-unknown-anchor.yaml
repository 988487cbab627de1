description: a
timezone: UTC
retry: []
sink: *hook
