prompt: prompts/missing.md
system: Summarise {{.date}}
message: prompts/empty.md
fallback: {template: prompts/gone.md}
model: {type: openai, name: m, key: "${KEY}"}
sink: {type: stdout}
