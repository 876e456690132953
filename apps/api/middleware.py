from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _


class ErrorsAsJson(MiddlewareMixin):
    """For the errors that arise before or around a route, such as an unknown address."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_api_error = request.path.startswith("/api/") and response.status_code >= 400
        if not is_api_error or "json" in response.get("Content-Type", ""):
            return response
        details = {
            404: _("The API has no such address. Its addresses are listed at /api/v1/docs."),
            405: _("This address does not take that method."),
        }
        answer = JsonResponse({"detail": details.get(response.status_code, response.reason_phrase)})
        response.content = answer.content
        response["Content-Type"] = answer["Content-Type"]
        response["Content-Length"] = len(answer.content)
        return response
