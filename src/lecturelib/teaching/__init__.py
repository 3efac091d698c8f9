"""Sliders and quizzes that need no running kernel once they are displayed."""

from lecturelib.teaching.quiz import Question, quiz
from lecturelib.teaching.slider import slider

__all__ = ["Question", "quiz", "slider"]
