id: ""
source: {type: file, path: a, first_run: -1}
prompt: {text: hello}
model: {type: openai, name: m, temperature: 3, concurrency: 0}
retry: [5s, soon, -1s]
timeout: 0s
once_per: daily
sink: []
