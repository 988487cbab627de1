source: {type: feed, url: feed.xml}
vars: {language: English}
prompt: prompts/prompt.md
model: {type: openai, name: m, key: "${KEY}"}
sink: {type: stdout}
