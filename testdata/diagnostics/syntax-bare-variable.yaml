description: a
sink: {type: webhook, url: ${HOOK}}
