"""Threads, forks, and processes that share a token."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.pkcs11.application import PIN, SO_PIN, launch, refused, settings
from tests.pkcs11.cryptoki import Refusal
from tests.pkcs11.keys import MESSAGE, check, check_signs, labels, note, store
from tests.support.card import Counts


def together(work, applications):
    """Gives each its number."""
    with ExitStack() as stack, ThreadPoolExecutor(len(applications)) as pool:
        entered = [stack.enter_context(each) for each in applications]
        return list(pool.map(work, entered, range(len(entered))))


@pytest.fixture
def key(app):
    key = ec.generate_private_key(ec.SECP256R1())
    store(app, key, LABEL=b"key")
    return key


def test_threads_sign_at_the_same_time(key, keyed_card, tokens, soak):
    def work(thread, number):
        thread.open()
        thread.destroy(note(thread, b"%d" % number))
        return thread.sign(*thread.find(LABEL=b"key"), [MESSAGE])

    with launch(keyed_card.env | settings(tokens), "tsan" if soak else None) as app:
        app.enter().native("gather_signers", 4)
        before = keyed_card.counts()
        for signature in together(work, [app.thread() for _ in range(4)]):
            check(key.public_key(), signature)
    assert keyed_card.counts() - before == Counts(sign=4)


def test_finalizing_under_a_signature_harms_nothing(key, keyed_card, app):
    (private,) = app.find()
    with app.thread() as thread, ThreadPoolExecutor() as pool:
        thread.start("Sign", "CKM_ECDSA_SHA256", private)
        keyed_card.freeze()
        try:
            signature = pool.submit(thread.output, "C_Sign", MESSAGE)
            while not signature.done():  # the session is free again once the call has left it
                with suppress(Refusal):
                    app.start("Sign", "CKM_ECDSA_SHA256", private)
                    break
            app.finalize()
        finally:
            keyed_card.thaw()
        check(key.public_key(), signature.result())


def test_a_forked_child_starts_anew_and_the_parent_goes_on(key, others):
    with others().enter() as parent:
        (private,) = parent.find()
        check_signs(parent, private)
        with parent.fork() as child:
            with refused("CRYPTOKI_NOT_INITIALIZED"):
                child.find()
            child.initialize()
            with refused("SESSION_HANDLE_INVALID"):
                child.find()
            child.open()
            assert child.find() == []
            child.login(PIN)
            check_signs(child, *child.find())
            child.finalize()
        check_signs(parent, private)


def test_another_processes_changes_are_seen(app, others):
    with others().enter() as other:
        theirs = note(other, b"made")
        (ours,) = app.find(LABEL=b"made")
        for label in (b"1st", b"2nd", b"3rd"):
            other.set(theirs, LABEL=b"tmp")
            other.set(theirs, LABEL=label)
            assert app.get(ours, "LABEL") == label
        other.destroy(theirs)
        with refused("OBJECT_HANDLE_INVALID"):
            app.set(ours, LABEL=b"back again")
        assert app.find() == []

        other.set_pin(PIN, b"new pin")
        app.logout()
        app.login(b"new pin")
        other.close()
        other.init_token(0, SO_PIN, b"again")
        with refused("DEVICE_REMOVED"):
            note(app, b"under the old token's key")
        assert app.label(0) == b"again"


def test_writers_lose_none_of_each_others_changes(app, others):
    shared, rounds = note(app, b"shared"), 20
    names = ["APPLICATION", "OBJECT_ID", "VALUE"]

    def work(writer, number):
        (handle,) = writer.find(LABEL=b"shared")
        for count in range(rounds):
            writer.set(handle, **{names[number]: b"%d" % count})
            note(writer, b"%d" % number)
            assert writer.get(*writer.find(LABEL=b"shared"), names[number]) == b"%d" % count

    together(work, [others().enter() for _ in names])
    assert {app.get(shared, name) for name in names} == {b"%d" % (rounds - 1)}
    assert labels(app) == sorted([b"0", b"1", b"2"] * rounds + [b"shared"])


def test_the_user_and_the_officer_change_their_pins_at_once(app, others):
    users = [("CKU_USER", PIN), ("CKU_SO", SO_PIN)]

    def work(writer, number):
        user, pin = users[number]
        writer.initialize()
        writer.open()
        writer.login(pin, user)
        for count in range(20):
            writer.set_pin(pin + b"!" * count, pin + b"!" * (count + 1))

    together(work, [others() for _ in users])
    for user, pin in users:
        app.logout()
        app.login(pin + b"!" * 20, user)


def test_initialising_takes_the_pin_that_another_process_has_set(app, others):
    app.close()
    with others() as other:
        other.initialize()
        other.open()
        other.login(SO_PIN, "CKU_SO")
        other.set_pin(SO_PIN, b"new pin")
    with refused("PIN_INCORRECT"):
        app.init_token(0, SO_PIN, b"again")
    app.init_token(0, b"new pin", b"again")


def test_of_two_that_see_an_empty_slot_the_second_fails(blank, others):
    with others() as other:
        other.initialize()
        other.make_token(0, b"first")
    with refused("DEVICE_REMOVED"):
        blank.init_token(0, SO_PIN, b"second")
    assert blank.label(0) == b"first"
