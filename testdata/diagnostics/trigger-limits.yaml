trigger: {type: file, path: "inbox/*", timeout: 5s, retry: []}
sink: {type: stdout}
