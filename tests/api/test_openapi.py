import re

from jsonschema import Draft202012Validator
from scratch import gate, write

from openskilld.api.router import ROUTES
from openskilld.client.events import changes

EXAMPLES = {
    "/v1/skills/{name}": [{}, {"file": "SKILL.md"}],
    "/v1/why": [{"name": "gated"}, {"name": "broken"}],
    "/v1/exec": [{"name": "gated"}],
    "/v1/search": [{"query": "logs"}],
    "/v1/dispatch": [{"text": "/logs now"}, {"text": "hello"}],
    "/v1/hook": [{"agent": "claude"}],
}


def test_the_document_describes_the_real_routes_keys_and_replies(user):
    user.skill("logs", "Tidy logs.")
    user.skill("gated", extra=gate(requires={"bins": ["absent"]}))
    write(user.personal / "broken/SKILL.md", b"\xff")
    user.serve()
    document = user.http("/v1/openapi.json")[1]
    assert set(document["paths"]) == {*ROUTES, "/v1/events"}

    def validate(value, schema):
        Draft202012Validator.check_schema(schema)
        Draft202012Validator({"components": document["components"], **schema}).validate(value)

    for path, item in document["paths"].items():
        post, real_path = item["post"], path.replace("{name}", "logs")
        body = post["requestBody"]["content"]["application/json"]["schema"]
        assert post["summary"]
        assert [parameter["name"] for parameter in item["parameters"]] == re.findall(r"{(\w+)}", path)
        for key in body["properties"]:
            code, error = user.http(real_path, **{key: [{}]})
            assert (code, error["error"]["message"].startswith(f"`{key}` must")) == (400, True), (path, error)
            validate(error, post["responses"]["default"]["content"]["application/json"]["schema"])
        if path == "/v1/events":
            validate(next(changes({})), {"$ref": "#/components/schemas/ChangeEvent"})
            continue
        for keys in EXAMPLES.get(path, [{}]):
            validate(keys, body)
            code, reply = user.http(real_path, **keys)
            assert code == 200, reply
            validate(reply, post["responses"]["200"]["content"]["application/json"]["schema"])
