sink: {type: stdout}
---
sink: {type: stdout}
