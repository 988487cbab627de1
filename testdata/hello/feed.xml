<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Getting started with runner</title>
    <link>https://example.com/</link>
    <description>A sample feed for the hello job. Its links are placeholders.</description>
    <item>
      <title>A job is one YAML file</title>
      <link>https://example.com/jobs</link>
      <description>It says when to run, what to read, what to ask a model and where the answer goes.</description>
    </item>
    <item>
      <title>Preview before you send</title>
      <link>https://example.com/dry-run</link>
      <description>A dry run reads the sources and prints the prompt and the message. It sends and stores nothing.</description>
    </item>
    <item>
      <title>Only what is new</title>
      <link>https://example.com/dedupe</link>
      <description>A feed's item stays pending until a message that holds it is sent, and is then left out of later ones.</description>
    </item>
    <item>
      <title>When the model fails</title>
      <link>https://example.com/fallback</link>
      <description>The job tries its next model. If none answers, it sends a plain list and says why.</description>
    </item>
  </channel>
</rss>
