# Try it: runner once hello
# With OPENAI_API_KEY set, a model writes the digest. Without it, you get the plain list.
description: Digest a sample feed and print it

# There is no schedule, so the job runs only by hand.
source:
  type: feed
  url: testdata/hello/feed.xml # a path starts at the workspace root, the parent of jobs.d
  dedupe: none # a feed's items are otherwise delivered only once
prompt: prompts/digest.md
sink: {type: stdout}
alert: [] # you are watching, so the default alert is not needed
