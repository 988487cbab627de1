schedule: "0 25 * * *"
timezone: Asia/Shanghia
source:
  type: file
  pth: notes.md
  limit: 0
if_empty: skipp
timeout: 30
sink: {type: webhok}
