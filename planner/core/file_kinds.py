"""What kind of file a path is: source, a secret, a manifest, or something that a tool made.

Paths are from the repository's root, and a folder's ends in `/`.
"""

import re
from collections.abc import Callable, Collection, Iterator

NamesIn = Callable[[str], Collection[str]]  # lists a folder, where "" is the root

_MANIFEST = re.compile(
    r"package\.json|(?:package-lock|npm-shrinkwrap|composer|deno|packages\.lock)\.json|pnpm-(?:lock|workspace)\.yaml"
    r"|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml|[\w.-]*(?:requirements|constraints)[\w.-]*\.(?:txt|in)"
    r"|Cargo\.toml|go\.(?:mod|sum|work)|Gemfile|Podfile|Package\.(?:swift|resolved)|pubspec\.yaml|mix\.exs|pom\.xml"
    r"|build\.(?:gradle(?:\.kts)?|sbt)|.+\.(?:lockb?|lockfile|gemspec|cabal|[cf]sproj)"
)
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|vue|svelte|astro|go|rs|rb|php|java|kts?|scala|clj[cs]?|cs|fs|swift|mm?|c|cc|[ch]pp|cxx|h|zig"
    r"|dart|exs?|erl|hs|ml|lua|p[lm]|[rR]|jl|sh|bash|ps1|sql|proto|graphql|html|s?css|less|j2|erb|tf)$"
)
_INERT_NAME = re.compile(
    r".+\.(?:mdx?|markdown|rst|adoc|asciidoc|txt|pdf)"
    r"|(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CONTRIBUTING|CODEOWNERS)(?:-[\w-]+)?"
    r"|.+\.(?:toml|ya?ml|json[c5]?|ini|cfg|conf|properties|plist|webmanifest)|(?:Docker|Container|Proc)file"
    r"|\.(?:\w*(?:ignore|rc|config)|gitattributes|gitkeep|keep|mailmap|[a-z]+-versions?|env\.\w+)"
    r"|.+\.(?:png|jpe?g|gif|svg|webp|avif|ico|icns|bmp|woff2?|[ot]tf|eot|mp[34]|wav|ogg|webm|pot?)",
    re.I,
)
_GENERATED_FILE = re.compile(
    r"(?:\.(?:py[cod]|o|a|so|dll|dylib|exe|class|log|tmp|sw[op]|pid|tsbuildinfo|d\.ts|min\.js|[a-z]*cache)|_pb2\w*\.py|~"
    r"|(?:^|/)(?:\.DS_Store|Thumbs\.db|\.coverage[^/]*|coverage\.(?:xml|out)|planner-report\.html))$"
)
_DEPENDENCY_FOLDER = re.compile(r"node_modules|bower_components|jspm_packages|\.pnpm-store|\.?venv|site-packages|Pods")
_VENDORING_MANIFESTS = {"go.mod", "composer.json", "Gemfile", "Cargo.toml"}
_CACHE_FOLDER = re.compile(
    r"__pycache__|htmlcov|.+\.egg-info|\.[\w-]*cache|\.(?:tox|nox|hypothesis|eggs|gradle|terraform|next|nuxt|output"
    r"|svelte-kit|turbo|vite|astro|angular|dart_tool|build|nyc_output|direnv|yarn)"
)
_OUTPUT_FOLDER = re.compile(r"_?build|dist|out|target|obj|bin|coverage|test-results|_site|te?mp|logs?|cache")
_SECRET_NAME = re.compile(
    r"\.env(?:\..+)?|.+\.env|id_(?:rsa|dsa|ecdsa|ed25519)|.+\.(?:p12|pfx|jks|ppk)|\.(?:netrc|pgpass|git-credentials)"
)
_PLACEHOLDER = re.compile(r"example|sample|template|tmpl|dist|defaults?|schema|\.(?:md|[cm]?[jt]s)$", re.I)
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*\n){1,40}[A-Za-z0-9+/]{20}"  # with a body
)


def is_manifest(path: str) -> bool:
    """Whether it lists or locks a project's dependencies."""
    folder, _, name = path.rpartition("/")
    if folder.rpartition("/")[2] == "requirements":
        return True
    return bool(_MANIFEST.fullmatch(name))


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_inert(path: str) -> bool:
    """Whether it is documentation, configuration or an asset. A file of an unknown kind is not."""
    name = path.rpartition("/")[2]
    if is_source(path) or name == "CMakeLists.txt":
        return False
    return is_manifest(path) or bool(_INERT_NAME.fullmatch(name))


def looks_secret(path: str, beginning: bytes) -> bool:
    name = path.rpartition("/")[2]
    if _SECRET_NAME.fullmatch(name) and not _PLACEHOLDER.search(name):
        return True
    return bool(_PRIVATE_KEY.search(beginning))


def dependency_folder_of(path: str, names_in: NamesIn) -> str | None:
    """The folder of installed packages that the path is, or is in."""
    for parent, name in _steps(path):
        if _DEPENDENCY_FOLDER.fullmatch(name) or "pyvenv.cfg" in names_in(parent + name):
            return parent + name
        if name == "vendor" and not _VENDORING_MANIFESTS.isdisjoint(names_in(parent)):
            return parent + name
    return None


def is_made_by_tools(path: str, names_in: NamesIn) -> bool:
    """Whether it is a cache, a log, a dependency or build output."""
    if _GENERATED_FILE.search(path) or dependency_folder_of(path, names_in):
        return True
    for parent, name in _steps(path.rpartition("/")[0]):
        if _CACHE_FOLDER.fullmatch(name) or "CACHEDIR.TAG" in names_in(parent + name):
            return True
        # Deeper in a package, a folder such as src/build/ is source.
        if _OUTPUT_FOLDER.fullmatch(name) and _is_package_root(parent, names_in):
            return True
    return False


def _is_package_root(folder: str, names_in: NamesIn) -> bool:
    return not folder or any(map(is_manifest, names_in(folder)))


def _steps(path: str) -> Iterator[tuple[str, str]]:
    """Each name on the way to a path, after the folder that holds it."""
    parent = ""
    for name in filter(None, path.split("/")):
        yield parent, name
        parent += f"{name}/"
