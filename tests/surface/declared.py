"""The commands, tools, routes and Python names that the program declares."""

import inspect

import typer.main

import hardwon
from hardwon.cli import app
from hardwon.settings import SETTINGS
from tests.support.mcp import listed_tools
from tests.support.web import Web


def command_line():
    return app.build({name for group in app.COMMANDS.values() for name in group})


def commands():
    """By name, with a subcommand's as `token create`."""
    found = {}
    for name, command in typer.main.get_command(command_line()).commands.items():
        below = getattr(command, "commands", {})
        found |= {f"{name} {inner}": each for inner, each in below.items()} or {name: command}
    return found


def is_option(parameter):
    return parameter.opts[0].startswith("-")


def tools():
    return listed_tools()


def openapi(box):
    return Web(box).app.openapi()


def methods():
    return {name: member for name, member in vars(hardwon.Project).items() if name == "__init__" or name[0] != "_"}


def _shape(schema, document, path):
    """A line for each field and each allowed value."""
    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        yield f"{path}: {name}"
        path, schema = f"shape {name}", document["components"]["schemas"][name]
    for variant in (*schema.get("anyOf", ()), *schema.get("allOf", ())):
        yield from _shape(variant, document, path)
    if "type" in schema:
        yield f"{path}: {schema['type']}"
    yield from (f"{path} = {value}" for value in schema.get("enum", ()))
    if isinstance(schema.get("items"), dict):
        yield from _shape(schema["items"], document, f"{path}[]")
    for name, inner in schema.get("properties", {}).items():
        yield from _shape(inner, document, f"{path}.{name}")


def _of_request(schema, document, path):
    """What may be left out is a promise too: making it required would break a caller."""
    yield from _shape(schema, document, path)
    if reference := schema.get("$ref"):
        schema = document["components"]["schemas"][reference.rpartition("/")[2]]
    yield f"{path} needs: {', '.join(sorted(schema.get('required', ()))) or 'nothing'}"


def _of_route(name, route, document):
    yield name
    for parameter in route.get("parameters", ()):
        if parameter["in"] == "query":
            yield f"{name} ?{parameter['name']}{'' if parameter.get('required') else ' (optional)'}"
    for content in route.get("requestBody", {}).get("content", {}).values():
        yield from _of_request(content["schema"], document, f"{name} body")
    for status, reply in route["responses"].items():
        for content in reply.get("content", {}).values() if status.startswith("2") else ():
            yield from _shape(content["schema"], document, f"{name} {status}")


def promises(box):
    for name, command in commands().items():
        arguments = [p for p in command.params if not is_option(p)]
        yield f"command {name}"
        yield from (
            f"command {name} argument {n}{'' if p.required else ' (optional)'}" for n, p in enumerate(arguments, 1)
        )
        for option in filter(is_option, command.params):
            flags = (*option.opts, *option.secondary_opts)
            yield from (f"command {name} {flag}{' (required)' * option.required}" for flag in flags)
    for tool in tools():
        yield from _of_request(tool.input_schema, {}, f"tool {tool.name}")
    document = openapi(box)
    for path, routes in document["paths"].items():
        for method, route in routes.items():
            name = f"route {method.upper()} {path.replace('/api/v1/projects/{project_id}', '…')}"
            yield from _of_route(name, route, document)
    yield from (f"python {name}" for name in hardwon.__all__)
    for name, method in methods().items():
        for place, parameter in enumerate(inspect.signature(method).parameters.values()):
            position = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            yield f"python Project.{name} {parameter.name} {position}{default}"
    yield from (f"setting {key}" for key in SETTINGS)
