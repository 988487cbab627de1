sink:
  - {type: webhook, url: example.com/hook}
  - {type: notion, token: "${TOKEN}"}
prompt: {text: hi}
model: {type: openai, name: m}
