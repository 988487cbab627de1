prompt: prompts/gone.md
model: {type: openai, name: m, key: "${KEY}"}
check: {schema: gone.json}
skills: prompts/skills/gone
sink: {type: stdout}
