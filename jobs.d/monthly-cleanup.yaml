# Read the proposal with runner show RUN, then runner approve RUN or runner reject RUN.
description: On the first of each month, propose a tidied notes file

schedule: "0 10 1 * *"
timezone: Asia/Shanghai

# The model can only read. Its answer is the new text of the file.
workdir: "${NOTES_DIR:-notes}"
prompt: prompts/monthly-cleanup.md
skills: prompts/skills/tidy-notes
tools: [files.list, files.read]

# Nothing changes until someone approves.
approval: {notify: team, expires: 3d}
# The notes may have been edited while the proposal waited, so a copy is kept first.
sink:
  type: command
  run: [sh, -c, 'cp -p notes.md "notes.$RUNNER_DATE.bak" && cat > notes.md']
  workdir: "${NOTES_DIR:-notes}"
once_per: month
