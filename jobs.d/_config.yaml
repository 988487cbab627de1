# What the jobs share. ${VARIABLES} come from the environment or from .env; see .env.example.
# Each scheduled job names its own timezone. To share one, add defaults: {timezone: Asia/Shanghai}.

models:
  # A job with a prompt asks this model unless it names another.
  default:
    type: openai
    url: "${OPENAI_BASE_URL:-https://api.openai.com/v1}"
    key: "${OPENAI_API_KEY}"
    name: "${OPENAI_MODEL:-gpt-4o-mini}"

sinks:
  team:
    type: dingtalk
    url: "${DINGTALK_URL}"
    secret: "${DINGTALK_SECRET:-}" # empty for a robot that does not sign
