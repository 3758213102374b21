"""Email, through the server that a manager has named."""

import smtplib
from contextlib import suppress

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from farm import sealing
from farm.alerts.delivery.composing import Message, Undelivered
from farm.alerts.models import Sending

TIMEOUT_SECONDS = 15


def send(message: Message, to: str, sending: Sending) -> None:
    if not sending.host:
        raise Undelivered("A manager has not named a mail server yet.")
    server = EmailBackend(
        alias="alerts",
        host=sending.host,
        port=sending.port,
        username=sending.username,
        password=sealing.unseal(sending.sealed_password),
        use_tls=sending.security == Sending.Security.STARTTLS,
        use_ssl=sending.security == Sending.Security.TLS,
        timeout=TIMEOUT_SECONDS,
    )
    headers = {"Message-ID": f"<{message.key}@bellwether.invalid>", "Auto-Submitted": "auto-generated"}
    try:
        server.send_messages(
            [EmailMessage(message.title, message.body, sending.sender, [to], headers=headers)]
        )
    except (smtplib.SMTPAuthenticationError, UnicodeError) as error:
        raise Undelivered("The mail server did not take the user name and password.") from error
    except smtplib.SMTPRecipientsRefused as error:
        raise Undelivered("The mail server refused the address.") from error
    except smtplib.SMTPResponseException as error:
        raise Undelivered(f"The mail server refused the message, with code {error.smtp_code}.") from error
    except OSError as error:
        raise Undelivered(f"The mail server could not be used: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            server.close()
