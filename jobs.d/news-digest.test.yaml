- name: fires each morning in Shanghai
  fires: [2027-01-04 09:00, 2027-01-09T01:00:00Z]
  does_not_fire: 2027-01-04T09:00:00Z

- name: posts each item once
  sources:
    feed: {file: testdata/news-digest/feed.atom}
  replies: {text: The digest.}
  runs:
    - at: 2027-01-04 09:00
      expect:
        status: ok
        prompt: {contains: [The compiler is faster, Builds take a fifth less time., The survey is open]}
        sinks:
          team: {count: 1, contains: The digest., title: {equals: News for 2027-01-04}}
    - expect: {status: skipped, reason: nothing-new, prompt: {count: 0}}
    - sources:
        feed:
          items:
            - {title: The survey is open, link: "https://example.com/survey"}
            - {title: A new release, link: "https://example.com/release"}
      expect:
        prompt: {contains: A new release, lacks: The survey}

- name: sends the saved message after an outage, without asking the model again
  sources:
    feed: {file: testdata/news-digest/feed.atom}
  runs:
    - at: 2027-01-04 09:00
      replies: {text: The digest.}
      sinks:
        team: {error: 503 Service Unavailable, class: transient}
      expect: {status: failed, alerts: {contains: 503 Service Unavailable}}
    - at: 2027-01-04 09:30
      expect:
        status: ok
        sinks:
          team: {count: 1, contains: The digest.}
