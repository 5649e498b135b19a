"""ASP.NET Core's routes, and the requests of `HttpClient`."""

from typing import Final

from graphd.frameworks.aspnet import clients, controllers, endpoints, pages, templates
from graphd.frameworks.framework import Framework

ASP_NET: Final = Framework(
    name="ASP.NET Core",
    styles=(templates.STYLE,),
    file_routes=(controllers.ROUTES, pages.ROUTES),
    recognisers=(controllers.RECOGNISER, endpoints.RECOGNISER, pages.RECOGNISER, clients.RECOGNISER),
    conventions=(controllers.CONSTRUCTORS,),
)
