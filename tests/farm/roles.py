"""Who may do what, written apart from the code that enforces it. The first pattern that fits decides.

An address that fits none is read by every role and written by managers only. So a new address that lets
anyone else write, or keeps anyone from reading, fails the tests until it is listed here.
"""

import re

MANAGER, VET, STAFF, READ_ONLY = "manager", "vet", "staff", "readonly"
EVERYONE, WORKERS = {MANAGER, VET, STAFF, READ_ONLY}, {MANAGER, VET, STAFF}
DAILY, HEALTH, MANAGERS = {MANAGER, STAFF}, {MANAGER, VET}, {MANAGER}

_HEALTH_KINDS = "treatment|vaccination|diagnosis|egg_count"
_SHARED_KINDS = "condition|note|reminder|famacha|scan|loss"
# Forms are opened only by those who may send them.
_FORMS = {
    rf"/herd/record/({_HEALTH_KINDS})/": HEALTH,
    rf"/herd/record/({_SHARED_KINDS})/": WORKERS,
    r"/herd/record/(?!dose)\w+/": DAILY,
    r"/(herd/(add|delete|1/edit|1/retag)|pens/add|upload|import.*)/|/api/v1/uploads/.*": DAILY,
    r"/find/|/histories/bouts/1/correct/": WORKERS,
}
READERS = _FORMS | {
    r"/(people|settings|webhooks)/.*|/alerts/(sending|rules/.+)/": MANAGERS,
    r"/cameras/(add|storage|1/edit|1/zones/(add|1))/": MANAGERS,
    r"/api/v1/(people|invitations|webhooks|webhook-deliveries)/.*": MANAGERS,
    r"/api/v1/(alert-settings/farm|alert-rules/.*/replay)/": MANAGERS,
}
WRITERS = _FORMS | {
    r"/(sign-in|account|tokens|tokens/1/revoke|alerts/notifications(/test)?)/": EVERYONE,
    # Asking for a playable copy or a depth map is a way of reading a clip.
    r"/clips/1/(player|depth)/": EVERYONE,
    # The first note and clip are someone else's, and the first event and change are daily records.
    r"/histories/notes/1/delete/|DELETE /api/v1/pen-notes/1/": MANAGERS,
    r"/clips/1/delete/|DELETE /api/v1/clips/1/": MANAGERS,
    r"/api/v1/(events|herd-changes)/1/.*|/reports/changes/1/undo/": DAILY,
    r"/readers/1/delete/|DELETE /api/v1/eid-readers/1/|/(teach|api/v1)/frames/export/": MANAGERS,
    r"/histories/.*(note|correct).*|/herd/due/1/": WORKERS,
    r"/api/v1/(events|herd-changes|pen-notes|bout-corrections|tag-photos)/.*": WORKERS,
    r"/api/v1/(tokens|alert-settings/mine)/.*": WORKERS,
    r"/(herd/records|clips|review|readers|alerts/1|teach/(frames|pick))/.*": DAILY,
    r"/api/v1/(animals|pens|identifiers|moves|imports)/.*": DAILY,
    r"/api/v1/(clips|identity-decisions|eid-readers|alerts|frames)/.*": DAILY,
}


def allowed(method, address):
    is_read = method == "GET"
    for pattern, roles in (READERS if is_read else WRITERS).items():
        if re.fullmatch(pattern, address) or re.fullmatch(pattern, f"{method} {address}"):
            return roles
    return EVERYONE if is_read else MANAGERS
