description: [a, b]
source: {type: file, path: a, optional: maybe, limit: ten, dedupe: true, filter: go}
prompt: {text: hello}
model: {type: openai, name: m, temperature: warm}
fallback: plain
sink: [{type: webhook, url: "${URL}", headers: [a]}, null]
