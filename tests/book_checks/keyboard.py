"""Use a slider or a quiz as a reader with only a keyboard does, and check what appears."""

from playwright.sync_api import expect


def move_slider(slider):
    control, shown = slider.get_by_role("slider"), slider.locator("img:visible")
    control.press("Home")
    first, spoken = shown.get_attribute("src"), control.get_attribute("aria-valuetext")
    height = slider.bounding_box()["height"]

    control.press("ArrowRight")
    expect(control).to_have_value("1")
    second = slider.locator(".ll-frame").nth(1)
    expect(second).to_be_visible()
    expect(slider.locator(".ll-value")).to_have_text(second.get_attribute("data-value"))

    control.press("End")
    expect(shown).to_have_count(1)
    assert shown.get_attribute("src") != first
    assert shown.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert control.get_attribute("aria-valuetext") != spoken
    assert abs(slider.bounding_box()["height"] - height) < 0.5


def answer_question(question):
    options, explanation = question.get_by_role("radio"), question.locator(".ll-why:visible")
    expect(explanation).to_have_count(0)
    options.first.press("Space")
    verdicts = []
    for option in options.all():
        expect(option).to_be_checked()
        verdicts.append(explanation.locator("strong").inner_text())
        question.page.keyboard.press("ArrowDown")
    assert sorted(verdicts) == ["Not quite."] * (len(verdicts) - 1) + ["Right."]
