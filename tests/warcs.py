"""Archives as other programs write them, built by hand."""

import gzip
from hashlib import sha1
from itertools import count

from tests.web import page

_ids = count()


def warc(kind, url, block, date="2019-03-04T05:06:07Z", **fields):
    media = "text/html" if kind == "resource" else "application/http; msgtype=response"
    head = {"WARC-Type": kind, "WARC-Target-URI": url, "WARC-Date": date, "WARC-Record-ID": f"<urn:test:{next(_ids)}>"}
    head |= {name.replace("_", "-"): value for name, value in fields.items()}
    head |= {"WARC-IP-Address": "192.0.2.7", "Content-Type": media, "Content-Length": len(block)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in head.items())
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def http(body, *headers, status="200 OK", media="text/html"):
    body = body.encode() if isinstance(body, str) else body
    return "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {media}", *headers, "", ""]).encode() + body


def digest(html):
    return f"sha1:{sha1(html.encode()).hexdigest()}"


def response(url, html=None, **fields):
    html = html or page(url)
    return warc("response", url, http(html), WARC_Payload_Digest=digest(html), **fields)


def arc(url, block):
    return f"{url} 192.0.2.9 19990102030405 text/html {len(block)}\n".encode() + block + b"\n"


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(gzip.compress(record) if path.suffix == ".gz" else record for record in records))
    return path
