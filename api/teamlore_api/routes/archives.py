from litestar import Router

router = Router("/v1", route_handlers=[], tags=["Export and backup"])
