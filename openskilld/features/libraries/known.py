"""
Well-known packages, which may be installed for a script that imports them and declares nothing.

A package belongs here if it is among its registry's most downloaded, if that import name means no other package, and
if it installs without running code. Leave out names that a script's own module could have, such as `config`.
"""

# Imported under the package's own name, with `_` for `-`.
_SAME = """
    aiofiles aiohttp aiosqlite altair anthropic anyio arrow astropy asyncpg babel bcrypt bleach bokeh boto3 botocore
    cachetools cairosvg certifi chardet charset-normalizer click cloudscraper colorama croniter cryptography curl-cffi
    dask dateparser defusedxml diskcache duckdb edge-tts elevenlabs emoji faker fastapi faster-whisper feedparser
    filelock flask folium geopandas geopy graphviz groq gspread h5py html2text html5lib httpx huggingface-hub humanize
    icalendar imageio jinja2 jmespath joblib jsonschema keyring litellm loguru lxml mammoth markdown markdownify
    markitdown markupsafe matplotlib mcp mistune moviepy mutagen nbformat networkx nltk numba numpy ollama onnx
    onnxruntime openai openpyxl orjson packaging pandas paramiko pdf2image pdfplumber pendulum pexpect pikepdf
    platformdirs playwright plotly polars prompt-toolkit psutil pyarrow pydantic pydantic-settings pydub pygments
    pymongo pymupdf pymysql pyotp pyparsing pypdf pypdfium2 pyperclip pytesseract pytz qrcode rapidfuzz redis rdkit
    regex reportlab requests requests-oauthlib rich safetensors scipy seaborn selenium sentence-transformers shapely
    slack-sdk soundfile sqlalchemy sqlparse starlette statsmodels stripe structlog sympy tabulate tenacity termcolor
    tiktoken toml tomli tomlkit torch torchvision tqdm trafilatura transformers twilio typer typing-extensions tzlocal
    unidecode urllib3 uvicorn watchdog weasyprint web3 websockets werkzeug xarray xgboost xlrd xlsxwriter xmltodict
    yfinance youtube-transcript-api yt-dlp
"""
# The first package is the one that is installed. Any of them will do where a skill names it.
_DIFFERENT = {
    "attr": "attrs",
    "attrs": "attrs",
    "azure.core": "azure-core",
    "azure.identity": "azure-identity",
    "azure.storage.blob": "azure-storage-blob",
    "Bio": "biopython",
    "bs4": "beautifulsoup4 bs4",
    "Crypto": "pycryptodome pycrypto",
    "cv2": "opencv-python-headless opencv-python opencv-contrib-python opencv-contrib-python-headless",
    "dateutil": "python-dateutil",
    "dns": "dnspython",
    "docx": "python-docx",
    "dotenv": "python-dotenv dotenv",
    "eth_account": "eth-account",
    "fitz": "pymupdf",
    "fpdf": "fpdf2 fpdf",
    "frontmatter": "python-frontmatter",
    "git": "gitpython",
    "github": "pygithub",
    "google.auth": "google-auth",
    "google.cloud.bigquery": "google-cloud-bigquery",
    "google.cloud.storage": "google-cloud-storage",
    "google.genai": "google-genai",
    "google.generativeai": "google-generativeai",
    "google.oauth2": "google-auth",
    "google.protobuf": "protobuf",
    "google_auth_oauthlib": "google-auth-oauthlib",
    "googleapiclient": "google-api-python-client",
    "grpc": "grpcio",
    "jwt": "pyjwt",
    "mpl_toolkits": "matplotlib",
    "nacl": "pynacl",
    "OpenSSL": "pyopenssl",
    "paho": "paho-mqtt",
    "pdfminer": "pdfminer-six",
    "PIL": "pillow",
    "pptx": "python-pptx",
    "psycopg2": "psycopg2-binary psycopg2",
    "PyPDF2": "pypdf2",
    "ruamel.yaml": "ruamel-yaml",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "telegram": "python-telegram-bot",
    "websocket": "websocket-client",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}

PYTHON_MODULES: dict[str, tuple[str, ...]] = {
    **{name.replace("-", "_"): (name,) for name in _SAME.split()},
    **{module: tuple(packages.split()) for module, packages in _DIFFERENT.items()},
}
PYTHON_PACKAGES = frozenset(packages[0] for packages in PYTHON_MODULES.values())

NODE_PACKAGES = frozenset(
    """
    @anthropic-ai/sdk @google/genai @modelcontextprotocol/sdk @mozilla/readability @notionhq/client @octokit/rest
    @slack/web-api @supabase/supabase-js adm-zip ajv axios chalk cheerio commander csv-parse date-fns dayjs docx dotenv
    ethers exceljs express fast-glob fast-xml-parser form-data fs-extra glob googleapis gray-matter js-yaml jsdom
    jsonwebtoken jszip lodash luxon markdown-it marked minimist node-fetch nodemailer openai papaparse pdf-lib pg
    playwright playwright-core pptxgenjs puppeteer-core qrcode rss-parser semver sharp turndown undici uuid viem ws
    xml2js yaml yargs zod
    """.split()  # noqa: SIM905
)
# Later releases are ES modules only, whose `require` gives something else or fails. These serve `import` as well.
FOR_REQUIRE = {"chalk": "chalk@4", "node-fetch": "node-fetch@2"}


def known_module(dotted: str) -> str | None:
    """The longest leading part of an imported name that is in the table. `google` alone is many packages."""
    parts = dotted.split(".")[:3]
    return next((name for n in (3, 2, 1) if (name := ".".join(parts[:n])) in PYTHON_MODULES), None)


def is_well_known(requirement: str, language: str) -> bool:
    """True only of a name as our table gives it: another version, or an extra, is somebody's choice."""
    if language == "python":
        return requirement in PYTHON_PACKAGES
    return requirement in NODE_PACKAGES or requirement in FOR_REQUIRE.values()
