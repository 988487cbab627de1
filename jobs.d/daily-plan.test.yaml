- name: plans a Tuesday from the sample files
  at: 2027-01-05 07:30
  replies: {text: The plan.}
  expect:
    status: ok
    prompt:
      contains: ["09:30 to 09:45: Stand-up", "14:00 to 15:00: Design review", Finish the CSV writer, Ship the billing export]
    sinks:
      phone: {contains: The plan., title: {equals: Plan for 2027-01-05}}

- name: plans a free day too
  at: 2027-01-09 07:30
  sources:
    todo: {text: ""}
  replies: {text: Rest.}
  expect: {status: ok, prompt: {contains: "Events:\nNone.", lacks: Stand-up}}
