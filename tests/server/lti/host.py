"""A learning platform for the tests. The package lti1p3platform speaks LTI; this only stores, and serves HTTP.

Usage: host.py TOOL_URL. It prints its own address.
"""

import html
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlparse

from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

Json = dict[str, Any]

TOOL = sys.argv[1]
KEY = JWK.generate(kty="RSA", size=2048)
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
MEMBERS: list[Json] = [
    {"user_id": name, "name": name, "email": f"{name}@example.edu", "roles": [ROLES + role]}
    for name, role in [("teacher-1", "Instructor"), ("student-01", "Learner"), ("student-02", "Learner")]
]
# What deep linking made, and the scores by user.
links: list[Json] = []
scores: dict[str, Json] = {}


def here(path: str) -> str:
    return f"http://localhost:{server.server_port}{path}"


class Platform(LTI1P3PlatformConfAbstract):  # type: ignore[misc]
    def init_platform_config(self) -> None:
        self._registration = self.get_registration_by_params()

    def get_registration_by_params(self) -> Registration:
        return (
            Registration()
            .set_iss(here(""))
            .set_client_id("client-1")
            .set_deployment_id("deployment-1")
            .set_oidc_login_url(f"{TOOL}/lti/login")
            .set_launch_url(f"{TOOL}/lti/launch")
            .set_deeplink_launch_url(f"{TOOL}/lti/pick")
            .set_tool_key_set_url(f"{TOOL}/lti/keys")
            .set_platform_public_key(KEY.export_to_pem().decode())
            .set_platform_private_key(KEY.export_to_pem(private_key=True, password=None).decode())
        )


class Asked(Request):  # type: ignore[misc]
    def build_metadata(self, request: Json) -> Json:
        return request


class Login(OIDCLoginAbstract):  # type: ignore[misc]
    def set_lti_message_hint(self, hint: str) -> None:
        self._lti_message_hint = hint

    def get_redirect(self, url: str) -> str:
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):  # type: ignore[misc]
    def prepare_launch(self, asked: Json) -> None:
        member = next(own for own in MEMBERS if own["user_id"] == asked["login_hint"])
        self.set_user_data(member["user_id"], member["roles"], member["name"], member["email"])
        self.set_launch_context_claim("course-1", context_title="Programming")
        self.set_ags(here("/items"))
        self.set_nrps(here("/members?limit=2"))
        if asked["lti_message_hint"] == "pick":
            self.set_dl(here("/picked"), extra_data={"place": 7})
        else:
            self.set_resource_link_claim("link-1")
            self.set_custom_parameters_claim(links[0]["custom"])

    def render_launch_form(self, launch: Json) -> str:
        fields = "".join(f'<input type="hidden" name="{name}" value="{launch[name]}">' for name in ["state", "id_token"])
        return f'<form method="post" action="{launch["launch_url"]}">{fields}</form><script>document.forms[0].submit()</script>'


class Grades(AssignmentsGradesService):  # type: ignore[misc]
    def find_lineitems(self) -> Json:
        return {"content": [{"id": here("/items/1"), **link["lineItem"]} for link in links], "has_next": False}

    def update_score(self, _item: str, score: Json) -> UpdateScoreStatus:
        if score["timestamp"] <= scores.get(score["userId"], {}).get("timestamp", ""):
            return UpdateScoreStatus.OLD_TIMESTAMP
        scores[score["userId"]] = score
        return UpdateScoreStatus.SUCCESS

    # The tool has no right to these.
    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None


class Members(NamesRoleProvisioningService):  # type: ignore[misc]
    def get_member_data_page(self, limit: int, page: int = 1) -> Json:
        return {"content": MEMBERS[(page - 1) * limit : page * limit], "has_next": page * limit < len(MEMBERS)}

    def get_context_by_id(self) -> Context:
        return Context(id="course-1", label="P1", title="Programming")


class Handler(BaseHTTPRequestHandler):
    def answer(self, body: object, status: int = 200, next_page: str | None = None) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
        if next_page:
            self.send_header("Link", generate_next_link(next_page))
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def asked(self, query: Json, body: object = None) -> Asked:
        return Asked({"method": self.command, "get_data": query, "headers": self.headers, "json": body})

    def do_GET(self) -> None:
        url, platform = urlparse(self.path), Platform()
        query = dict(parse_qsl(url.query))
        if url.path == "/course":
            login = Login(None, platform)
            login.set_lti_message_hint(query["to"])
            if query["to"] == "pick":
                login.set_deeplinking_launch_url()
            source = html.escape(login.initiate_login(query["user"]))
            self.answer(f'<iframe src="{source}" width="700" height="500"></iframe>')
        elif url.path == "/auth":
            self.answer(Launch(self.asked(query), platform).lti_launch())
        elif url.path == "/members":
            numbers = {name: int(value) for name, value in query.items()}
            service = Members(self.asked(numbers), platform, here("/members"))
            reply = service.handle_resp(service.handle_get_members)
            self.answer(reply.result, reply.code, (reply.result or {}).get("next"))
        elif url.path == "/items":
            service = Grades(self.asked({}), platform, here("/items"))
            reply = service.handle_resp(service.handle_get_lineitems)
            self.answer((reply.result or {}).get("content"), reply.code)
        elif url.path == "/keys":
            self.answer(platform.get_jwks())
        else:
            self.answer({"links": links, "scores": scores})

    def do_POST(self) -> None:
        body, platform = self.rfile.read(int(self.headers["Content-Length"])).decode(), Platform()
        if self.path == "/token":
            self.answer(platform.get_access_token(dict(parse_qsl(body))))
        elif self.path == "/picked":
            links.extend(platform.validate_deeplinking_resp(dict(parse_qsl(body))))
            self.answer("Linked.")
        else:
            service = Grades(self.asked({}, json.loads(body)), platform, here("/items"))
            reply = service.handle_resp(service.handle_update_score, line_item_id="1")
            self.answer({"message": reply.message}, reply.code)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(here(""), flush=True)
server.serve_forever()
