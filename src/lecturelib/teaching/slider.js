/* The body of the range input's handler, so `this` is the input. */
const slider = this.closest('.ll-slider');
const frame = slider.querySelectorAll('.ll-frame')[this.value];
slider.querySelector('.ll-shown').classList.remove('ll-shown');
frame.classList.add('ll-shown');
slider.querySelector('.ll-value').textContent = frame.dataset.value;
this.setAttribute('aria-valuetext', frame.dataset.spoken);
